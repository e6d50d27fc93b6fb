import type { z } from 'zod'

export interface Channel<Schema extends z.ZodType = z.ZodType, Reply = unknown> {
  schema: Schema
  /** Never set; it carries the type. */
  reply?: Reply
}

/** Declares a request: `takes(schema).returns<Reply>()`. */
export const takes = <Schema extends z.ZodType>(schema: Schema) => ({
  returns: <Reply = void>(): Channel<Schema, Reply> => ({ schema }),
})

export type ArgsOf<C> = C extends Channel<infer Schema> ? z.infer<Schema> : never
export type ReplyOf<C> = C extends Channel<z.ZodType, infer Reply> ? Reply : never

export type Handlers<Channels> = {
  [Name in keyof Channels]: (
    args: ArgsOf<Channels[Name]>,
  ) => ReplyOf<Channels[Name]> | Promise<ReplyOf<Channels[Name]>>
}
