name: Argo CD
version: v3.5.1
groups:
  argoproj.io:
    namespaced: [AppProject, Application, ApplicationSet]
    protected: [Application, ApplicationSet]
listRules:
- target: &Application {group: argoproj.io, kind: Application}
  path: spec.info
  keys: [name]
- {target: *Application, path: spec.source.helm.parameters, keys: [name]}
- {target: *Application, path: spec.source.helm.fileParameters, keys: [name]}
- {target: *Application, path: spec.source.kustomize.replicas, keys: [name]}
- {target: *Application, path: spec.source.plugin.env, keys: [name]}
- {target: *Application, path: spec.source.plugin.parameters, keys: [name]}
- target: &ApplicationSet {group: argoproj.io, kind: ApplicationSet}
  path: spec.template.spec.info
  keys: [name]
- {target: *ApplicationSet, path: spec.template.spec.source.helm.parameters, keys: [name]}
- {target: *ApplicationSet, path: spec.template.spec.source.helm.fileParameters, keys: [name]}
- {target: *ApplicationSet, path: spec.template.spec.source.kustomize.replicas, keys: [name]}
- {target: *ApplicationSet, path: spec.template.spec.source.plugin.env, keys: [name]}
- {target: *ApplicationSet, path: spec.template.spec.source.plugin.parameters, keys: [name]}
- target: {group: argoproj.io, kind: AppProject}
  path: spec.roles
  keys: [name]
