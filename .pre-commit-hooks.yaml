- id: claimflow
  name: claimflow
  description: Refuse a brief that holds a contradicted claim. Nothing is stored.
  entry: claimflow verify --dry-run --format compact --fail-on contradicted
  language: python
  files: \.(md|markdown|txt|html|docx)$
  require_serial: true
