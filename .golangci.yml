version: "2"
run:
  build-tags: [e2e, soak]
  timeout: 20m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - funlen
    - gocognit
    - gocritic
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
  settings:
    depguard:
      rules:
        engine:
          files: ["**/internal/engine/**", "!$test", "!**/gen/**"]
          list-mode: lax
          allow: [github.com/patchset-dev/patchset/internal/engine, github.com/patchset-dev/patchset/api, net/netip]
          deny:
            - {pkg: github.com/patchset-dev/patchset, desc: "see the imports in docs/architecture.md"}
            - {pkg: os, desc: the engine does no I/O}
            - {pkg: net, desc: the engine does no I/O}
            - {pkg: io/fs, desc: the engine does no I/O}
            - {pkg: path/filepath, desc: the engine does no I/O}
            - {pkg: syscall, desc: the engine does no I/O}
            - {pkg: log, desc: the engine does no I/O}
            - {pkg: k8s.io/client-go, desc: the engine does no I/O}
        input:
          files: ["**/internal/input/**", "!$test"]
          list-mode: lax
          allow: [github.com/patchset-dev/patchset/internal/engine, github.com/patchset-dev/patchset/internal/input, github.com/patchset-dev/patchset/internal/registry, github.com/patchset-dev/patchset/api]
          deny:
            - {pkg: github.com/patchset-dev/patchset, desc: "see the imports in docs/architecture.md"}
        output:
          files: ["**/internal/output/**", "!$test"]
          list-mode: lax
          allow: [github.com/patchset-dev/patchset/internal/engine, github.com/patchset-dev/patchset/internal/output, github.com/patchset-dev/patchset/internal/registry, github.com/patchset-dev/patchset/api]
          deny:
            - {pkg: github.com/patchset-dev/patchset, desc: "see the imports in docs/architecture.md"}
        review:
          files: ["**/internal/review/**", "!$test"]
          list-mode: lax
          allow: [github.com/patchset-dev/patchset/internal/engine, github.com/patchset-dev/patchset/internal/review, github.com/patchset-dev/patchset/api]
          deny:
            - {pkg: github.com/patchset-dev/patchset, desc: "see the imports in docs/architecture.md"}
        registry:
          files: ["**/internal/registry/**", "!$test"]
          list-mode: lax
          allow: [github.com/patchset-dev/patchset/internal/registry, github.com/patchset-dev/patchset/api]
          deny:
            - {pkg: github.com/patchset-dev/patchset, desc: "see the imports in docs/architecture.md"}
        product:
          files: ["**/internal/cli/**", "**/cmd/**", "**/cmp/**", "**/controllers/**", "**/api/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/patchset-dev/patchset/internal/fixture, desc: fixtures are for tests}
    errcheck:
      # They have recorded the problem; the result is only there to take a hint.
      exclude-functions:
        - (*github.com/patchset-dev/patchset/internal/engine/merge.Merger).fail
        - (*github.com/patchset-dev/patchset/internal/engine/merge.Merger).report
    staticcheck:
      # Position.String() says more than a promoted String() would.
      checks: [all, -QF1008]
    funlen: {lines: 50, statements: 40}
    gocognit: {min-complexity: 22}
  exclusions:
    presets: [std-error-handling]
    rules:
      # A test is as long as its table.
      - {path: _test\.go, linters: [funlen]}
issues:
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/patchset-dev/patchset]
