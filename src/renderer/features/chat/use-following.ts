import { useLayoutEffect, useRef, useState } from 'react'

const NEAR_BOTTOM_PX = 24
const ROUNDING_PX = 2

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
    let drawnHeight = Infinity
    let isUnfolding = false
    const gap = () => element.scrollHeight - element.scrollTop - element.clientHeight
    const follow = (isOn: boolean) => showFollowing((following.current = isOn))

    // Only a move upwards ends the following: growing content also leaves the end out of sight.
    const onScroll = () => {
      const isUpwards = element.scrollTop < lastTop
      lastTop = element.scrollTop
      // The end that the person scrolled to is the one they saw. More may have arrived since.
      const unseen = Math.max(element.scrollHeight - drawnHeight, 0)
      if (gap() - unseen < (isUpwards ? ROUNDING_PX : NEAR_BOTTOM_PX)) follow(true)
      else if (isUpwards) follow(false)
    }
    // What the person unfolds stays where they clicked.
    const onClick = ({ target }: MouseEvent) => {
      isUnfolding = target instanceof Element && target.closest('[aria-expanded=false]') !== null
    }
    const observer = new ResizeObserver(() => {
      if (isUnfolding) follow(gap() < NEAR_BOTTOM_PX)
      isUnfolding = false
      drawnHeight = element.scrollHeight
      if (!following.current) return
      element.scrollTop = element.scrollHeight
      lastTop = element.scrollTop
    })

    observer.observe(element)
    observer.observe(element.firstElementChild)
    element.addEventListener('scroll', onScroll, { passive: true })
    element.addEventListener('click', onClick)
    return () => {
      observer.disconnect()
      element.removeEventListener('scroll', onScroll)
      element.removeEventListener('click', onClick)
    }
  }, [])

  return { scroller, isFollowing, setFollowing }
}
