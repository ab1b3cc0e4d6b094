version: "2"
run:
  build-tags: [e2e]
  timeout: 20m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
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
    funlen: {lines: 50, statements: 40}
    gocognit: {min-complexity: 22}
  exclusions:
    presets: [std-error-handling]
    rules:
      # A test is as long as its table.
      - {path: _test\.go, linters: [funlen]}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/patchset-dev/patchset]
