export const common = {
  cancel: 'Cancel',
  close: 'Close',
  copied: 'Copied',
  copy: 'Copy',
  delete: 'Delete',
  dismiss: 'Dismiss',
  edit: 'Edit',
  loading: 'Loading…',
  remove: 'Remove',
  save: 'Save',
  search: 'Search',
  diskFull: 'The disk is full. Free some space and try again; what was already saved is safe.',
  unexpected: 'Something went wrong: {{detail}}',
  newerFormat:
    '{{path}} was written by a newer version of Countersign. Update the app to open it; the file has not been changed.',
  damagedFile: '{{path}} cannot be read: {{detail}}. The file has not been changed.',
}
