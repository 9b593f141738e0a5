extends:
  - recommended-strict # the recommended rules, with each warning an error
rules:
  # The project has no licence yet.
  info-license: off
  # Every error has one shape, which each operation gives as its `default` response.
  operation-4xx-response: off
telemetry: off
