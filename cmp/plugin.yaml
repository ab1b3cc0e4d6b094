apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: patchset
spec:
  discover:
    # Argo CD asks even for an Application that names this plugin, so a PatchSet
    # in a file of another name must be found too.
    find:
      command: [patchset, cmp, discover]
  generate:
    command: [patchset, cmp, generate]
  parameters:
    dynamic:
      command: [patchset, cmp, parameters]
