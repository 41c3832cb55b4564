# The hooks are given every file, because runs have no fixed name and UTF-16 counts as binary;
# --only-runs picks the runs. They are serial so that each reference is loaded once, and verbose
# because pre-commit would hide the warnings of a hook that passes. For Parquet or Arrow files,
# give a hook `additional_dependencies: [pyarrow]`.
- id: benchlint
  name: benchlint
  description: Check runs for VQA, ImageCLEF and related benchmarks.
  entry: benchlint check --only-runs
  language: python
  require_serial: true
  verbose: true
- id: benchlint-fix
  name: benchlint --fix
  description: Check runs for VQA, ImageCLEF and related benchmarks, and apply the safe fixes.
  entry: benchlint check --only-runs --fix
  language: python
  require_serial: true
  verbose: true
