- id: dge-terms
  name: dge terms
  description: Finds a word list's terms in documents, and fixes them with --write.
  entry: dge terms
  language: python
  files: (?i)\.(md|markdown|mdx|html?|txt)$
  exclude: (requirements.*|constraints.*|CMakeLists|robots)\.txt$
  require_serial: true
