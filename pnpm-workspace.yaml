packages:
  - packages/*
  - examples
  - test
onlyBuiltDependencies:
  - esbuild
  - webgpu
