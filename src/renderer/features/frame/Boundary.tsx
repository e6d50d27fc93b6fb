import { Component, type ReactNode, Suspense } from 'react'
import { phraseOf } from '../../../shared/phrase.ts'
import { i18next, say } from '../../i18n.ts'
import { Button } from '../../ui/Button.tsx'

/** Lets one part of the window load or fail without taking the rest along. */
export class Boundary extends Component<{ children: ReactNode }, { failure?: { error: unknown } }> {
  override state: { failure?: { error: unknown } } = {}

  static getDerivedStateFromError = (error: unknown) => ({ failure: { error } })

  override render() {
    const { failure } = this.state
    if (!failure) return <Suspense>{this.props.children}</Suspense>
    return (
      <div className="pane-failure" role="alert">
        <p>{say(phraseOf(failure.error))}</p>
        <Button onPress={() => this.setState({ failure: undefined })}>
          {i18next.t('desktop:tryAgain')}
        </Button>
      </div>
    )
  }
}
