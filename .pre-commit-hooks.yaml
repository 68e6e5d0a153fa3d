# One process gets all the names, so that a finding whose chain crosses files shows once and a shared header is fixed
# once. A user's `args` replace ours, so what a hook needs is in `entry`.
- id: traverse-tidy
  name: traverse-tidy
  description: Check what tp_traverse functions reach. Installing this hook builds it, which needs LLVM.
  entry: traverse-tidy
  language: python
  files: &files '\.(c|cc|cpp|cxx|c\+\+|cp|C|CPP|h|hh|hpp|hxx|h\+\+|H|inc|inl|ipp|tpp|tcc)$|^(pyproject|traverse-tidy)\.toml$'
  require_serial: true

- id: traverse-tidy-fix
  name: traverse-tidy --fix
  description: The same, and apply the safe fixes.
  entry: traverse-tidy --fix
  language: python
  files: *files
  require_serial: true

- id: traverse-tidy-system
  name: traverse-tidy
  description: Check with the traverse-tidy command that is on PATH, and with the active environment's headers.
  entry: traverse-tidy
  language: system
  files: *files
  require_serial: true
