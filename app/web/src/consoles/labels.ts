import { wording } from '../wording/define'

/** A name from the server that has no wording is shown as it is. */
export function fieldLabel(name: string, kind?: string): string {
  return wording(`field.${kind}.${name}`) ?? wording(`field.${name}`) ?? name
}

export function valueLabel(value: unknown, field?: string): string {
  return wording(`value.${field}.${value}`) ?? wording(`value.${value}`) ?? String(value)
}

/** A UUID's last digits, which differ even between ids that are made from the time. */
export function shortId(id: string): string {
  return id.slice(-8)
}

export const viewTitle = (name: string) => wording(`view.${name}`) ?? name
