import { useLayoutEffect, useRef, useState } from 'react'

const NEAR_BOTTOM_PX = 24

/** Keeps a scroller at its end as content arrives, until the person scrolls up. */
export function useFollowing() {
  const scroller = useRef<HTMLDivElement>(null)
  const following = useRef(true)
  const [isFollowing, showFollowing] = useState(true)

  function setFollowing(isOn: boolean) {
    showFollowing((following.current = isOn))
    if (isOn) scroller.current?.scrollTo({ top: scroller.current.scrollHeight })
  }

  useLayoutEffect(() => {
    const element = scroller.current
    if (!element?.firstElementChild) return undefined
    let lastTop = 0

    // Only a move upwards ends the following: growing content also leaves the end out of sight.
    function noteScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement) {
      if (scrollHeight - scrollTop - clientHeight < NEAR_BOTTOM_PX) following.current = true
      else if (scrollTop < lastTop) following.current = false
      lastTop = scrollTop
      showFollowing(following.current)
    }
    const onScroll = () => noteScroll(element)
    const observer = new ResizeObserver(() => {
      if (!following.current) return
      element.scrollTop = element.scrollHeight
      lastTop = element.scrollTop
    })

    observer.observe(element)
    observer.observe(element.firstElementChild)
    element.addEventListener('scroll', onScroll, { passive: true })
    return () => {
      observer.disconnect()
      element.removeEventListener('scroll', onScroll)
    }
  }, [])

  return { scroller, isFollowing, setFollowing }
}
