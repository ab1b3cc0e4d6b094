apiVersion: v1
type: postrenderer/v1
name: patchset
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: patchset
    args: [render, "-"]
