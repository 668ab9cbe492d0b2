package: openapi
output: openapi.gen.go
generate:
  models: true
  client: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  prefer-skip-optional-pointer: true
  skip-prune: true
  overlay: {path: overlay.yaml}
