version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - gosec
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # Nothing can be done about a failed print, or a failed close of what was only read.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (io.Closer).Close, (io.ReadCloser).Close, (net.Listener).Close, os.RemoveAll]
    gosec:
      excludes:
        - G115 # flags every integer conversion, however bounded
  exclusions:
    rules:
      # Development tools run programs, read files and draw seeded numbers on purpose,
      # and their keys are made up.
      - path: ^(bench|sandbox|simulator|tests)/|_test\.go$
        linters: [gosec]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
