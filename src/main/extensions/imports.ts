const CODE = /^[ \t]*(`{3,}|~{3,})[^]*?(?:^[ \t]*\1|$(?![^]))|`[^`\n]*`|<!--[^]*?-->/gm
const IMPORT = /(?<![\w@/.\\-])@((?:\\ |[^\s，。；：、）*])+)/g

/** The paths that a text names as `@path`, outside its code. */
export const importsIn = (text: string): string[] =>
  [...text.replaceAll(CODE, ' ').matchAll(IMPORT)].flatMap(
    ([, path = '']) =>
      path
        .replace(/#.*/, '')
        .replace(/[.,;:!?)\]"']{1,4}$/, '')
        .replaceAll('\\ ', ' ') || [],
  )
