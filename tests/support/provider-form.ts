export const button = (scope, name) => scope.getByRole('button', { name, exact: true })
export const field = (scope, name) => scope.getByLabel(name, { exact: true })

/** Fills in the open provider form for a compatible address. */
export async function connect(page, { address, key, model = 'scripted' }) {
  await page.getByRole('button', { name: 'Anthropic Provider' }).click()
  await page.getByRole('option', { name: 'Any compatible address' }).click()
  await field(page, 'Address').fill(address)
  await field(page, 'API key').fill(key)
  await field(page, 'Model').fill(model)
}
