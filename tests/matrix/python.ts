import { publishToPypi, write } from './registries.ts'
import type { Place, Steps, Tool } from './trial.ts'

const PYTHON = '/usr/bin/python3'
const GREET = `import importlib, importlib.util
def test_greetings():
    for name in ['alpha', 'beta', 'gamma']:
        if importlib.util.find_spec(name): print(importlib.import_module(name).TEXT)
if __name__ == '__main__': test_greetings()
`
const PROJECT = `[project]
name = "project"
version = "1.0"
requires-python = ">=3.9"
dependencies = ["alpha"]
`

const tool = (name: string, needs: string[], steps: (place: Place) => Steps): Tool => ({
  name,
  needs: ['python3', ...needs],
  prepare(place) {
    publishToPypi(place.site)
    write(place.root, { 'test_greet.py': GREET })
    write(place.home, {
      '.config/pip/pip.conf': `[global]\nindex-url = ${place.url}/simple\ndisable-pip-version-check = true\n`,
      '.config/uv/uv.toml': `index-url = "${place.url}/simple"\npython-downloads = "never"\n`,
    })
    return steps(place)
  },
})

const withPip = (options: string, test: string): Steps => ({
  install: `${PYTHON} -m venv ${options} .venv && .venv/bin/pip install alpha`,
  build: `. .venv/bin/activate && pip check; ${test}`,
  test: `. .venv/bin/activate && ${test}`,
  add: (name) => `. .venv/bin/activate && pip install ${name}`,
})

export const pythonTools = [
  tool('pip with venv', [], () => withPip('', 'python test_greet.py')),
  tool('pytest', ['pytest-3'], () => withPip('--system-site-packages', 'python -m pytest -s')),
  tool('uv', ['uv'], ({ root }) => {
    write(root, { 'pyproject.toml': PROJECT })
    return {
      install: `uv sync --python ${PYTHON}`,
      build: 'uv sync --offline --reinstall && uv run test_greet.py',
      test: 'uv run test_greet.py',
      add: (name) => `uv add ${name}`,
    }
  }),
  // As by default, its environment lies in the person's cache and not in the project.
  tool('Poetry', ['poetry'], ({ root, url }) => {
    const source = `[[tool.poetry.source]]\nname = "own"\nurl = "${url}/simple"\n`
    write(root, { 'pyproject.toml': `${PROJECT}[tool.poetry]\npackage-mode = false\n${source}` })
    const test = 'poetry run python test_greet.py'
    return {
      install: 'poetry install',
      build: 'poetry install && ' + test,
      test: `poetry install && ${test}`,
      add: (name) => `poetry add ${name}`,
      env: { POETRY_KEYRING_ENABLED: 'false' },
    }
  }),
]
