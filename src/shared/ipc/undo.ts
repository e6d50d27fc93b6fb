export const undoRequests = {}

export interface UndoEvents {}
