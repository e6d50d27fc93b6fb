import type { environment as english } from '../en/environment.ts'

export const environment: typeof english = {
  withheld: '此命令请求使用你的环境变量 {{name}}。它看起来像凭据，所以沙箱默认不提供。',
  inherited: {
    program: '在这个 shell 中，{{name}} 是 {{path}}，而不是平时的那个程序。',
    function: '在这个 shell 中，{{name}} 是之前的命令定义的函数。',
    alias: '在这个 shell 中，{{name}} 是之前的命令定义的别名。',
    variables: '之前的命令修改了 {{names}}，这可能会改变此命令的行为。',
  },
}
