version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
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
    # Imports point one way. Each rule lists the packages of ours that a folder may import: a path allows
    # all packages beneath it, unless it ends in $. The layers are drawn in docs/how-it-works.md.
    depguard:
      rules:
        base:
          # Imports nothing else of ours.
          files: ["**/shared/base/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base]
          deny: &ours [{pkg: hanbeon}]
        memberoracle:
          # Shares no code with what it judges.
          files: ["**/simulator/memberoracle/**", "!$test"]
          list-mode: lax
          deny: *ours
        engine:
          # Knows no kind of record.
          files: ["**/shared/engine/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base, hanbeon/shared/engine]
          deny: *ours
        store:
          # Knows no kind of record either.
          files: ["**/shared/store/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base, hanbeon/shared/engine]
          deny: *ours
        order-model:
          # Pure: no store, no network, no log.
          files: ["**/shared/payments/payment/*.go", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base, hanbeon/shared/engine/record]
          deny: [{pkg: hanbeon}, {pkg: net/http}, {pkg: log/slog}, {pkg: hanbeon/shared/base/telemetry}]
        other-models:
          # Pure too.
          files: ["**/shared/billing/*.go", "**/shared/payments/cashreceipt/*.go", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base, hanbeon/shared/engine/record, hanbeon/shared/payments/payment]
          deny: [{pkg: hanbeon}, {pkg: net/http}, {pkg: log/slog}, {pkg: hanbeon/shared/base/telemetry}]
        gateway:
          # Speaks in the types of the models, and knows no use case.
          files: ["**/shared/gateway/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base, hanbeon/shared/engine, hanbeon/shared/payments/payment, hanbeon/shared/payments/cashreceipt, hanbeon/shared/billing$, hanbeon/shared/gateway]
          deny: *ours
        payments:
          # Knows nothing of cards and subscriptions, and no gateway by name.
          files: ["**/shared/payments/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base, hanbeon/shared/engine, hanbeon/shared/gateway$, hanbeon/shared/payments]
          deny: *ours
        billing:
          # Charges a saved card through payments.
          files: ["**/shared/billing/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base, hanbeon/shared/engine, hanbeon/shared/gateway$, hanbeon/shared/payments, hanbeon/shared/billing]
          deny: *ours
        finance:
          # Reads orders, and moves no money.
          files: ["**/shared/finance/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base, hanbeon/shared/engine, hanbeon/shared/gateway$, hanbeon/shared/gateway/gateways, hanbeon/shared/payments/payment, hanbeon/shared/payments/orders, hanbeon/shared/finance]
          deny: *ours
        support:
          # Serves staff and operators.
          files: ["**/shared/support/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base, hanbeon/shared/engine, hanbeon/shared/gateway$, hanbeon/shared/payments, hanbeon/shared/billing, hanbeon/shared/support]
          deny: *ours
        web:
          # Calls the use cases, and never a store or an adapter.
          files: ["**/shared/web/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared/base, hanbeon/shared/engine, hanbeon/shared/gateway$, hanbeon/shared/payments, hanbeon/shared/billing, hanbeon/shared/finance, hanbeon/shared/support, hanbeon/shared/web, hanbeon/browser, hanbeon/docs]
          deny: *ours
        wiring:
          # May import all of shared/, but no development tool.
          files: ["**/shared/app/**", "**/functions/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/shared, hanbeon/functions]
          deny: *ours
        simulated-gateways:
          # They judge the adapters, so they share no code with them.
          files: ["**/sandbox/fake*/**", "!$test"]
          list-mode: lax
          allow: [hanbeon/sandbox]
          deny: *ours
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
      # The functions in a test's table must share one signature, and a test joins only a few strings.
      - path: _test\.go$
        text: '\$\d+ - result 0 \(error\) is always nil|^stringsbuilder:'

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
