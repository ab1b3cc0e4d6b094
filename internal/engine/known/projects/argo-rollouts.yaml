name: Argo Rollouts
version: v1.9.1
groups:
  argoproj.io:
    namespaced: [AnalysisRun, AnalysisTemplate, Experiment, Rollout]
    clusterScoped: [ClusterAnalysisTemplate]
    volumes: {Rollout: []}
listRules:
- target: &AnalysisTemplate {group: argoproj.io, kind: AnalysisTemplate|ClusterAnalysisTemplate|AnalysisRun}
  path: spec.args
  keys: [name]
- {target: *AnalysisTemplate, path: spec.metrics, keys: [name]}
- {target: *AnalysisTemplate, path: spec.dryRun, keys: [metricName]}
- {target: *AnalysisTemplate, path: spec.measurementRetention, keys: [metricName]}
- target: &Experiment {group: argoproj.io, kind: Experiment}
  path: spec.templates
  keys: [name]
- {target: *Experiment, path: spec.analyses, keys: [name]}
- target: &Rollout {group: argoproj.io, kind: Rollout}
  path: spec.strategy.canary.analysis.args
  keys: [name]
- {target: *Rollout, path: spec.strategy.blueGreen.prePromotionAnalysis.args, keys: [name]}
- {target: *Rollout, path: spec.strategy.blueGreen.postPromotionAnalysis.args, keys: [name]}
