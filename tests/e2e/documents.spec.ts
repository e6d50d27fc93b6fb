import { test } from '../support/app.ts'
import { readEveryKind } from '../support/read-documents.ts'

test('the built app reads documents and a web page, and edits a notebook', ({
  app,
  model,
  project,
}) => readEveryKind({ app, model, project }))
