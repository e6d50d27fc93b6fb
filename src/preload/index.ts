import { contextBridge, ipcRenderer } from 'electron'
import type { Bridge, Events } from '../shared/api/contract.ts'

const bridge: Bridge = {
  request: (name, args) => ipcRenderer.invoke('request', name, args),
  onEvent(listener) {
    ipcRenderer.on('event', (_, name: keyof Events, payload: unknown) => listener(name, payload))
  },
}

contextBridge.exposeInMainWorld('countersign', bridge)
