export const found = {
  providers: 'Providers found in your other agents',
  servers: 'MCP servers found in your other agents',
  hint: 'Not used until you import them. Their files stay as they are.',
  import: 'Import',
  importNamed: 'Import {{name}}',
  key: 'API key, if {{name}} needs one',
  model: 'Model for {{name}}',
  needsModel: 'Name the model to use.',
  changed: 'That has changed in its file, or is already imported.',
  unusedServer: '{{path}}: the server {{name}} has not been imported.',
}
