import { language } from './language'

/** The browser's own variety of the language, such as en-GB, if it has one. */
function locale(): string {
  return navigator.languages.find((one) => one.startsWith(language.value)) ?? language.value
}

export function dateTime(moment: string): string {
  return new Date(moment).toLocaleString(locale(), { dateStyle: 'medium', timeStyle: 'short' })
}

/** For tables, where the year is left out if it is this one. */
export function shortDateTime(moment: string): string {
  const at = new Date(moment)
  const year = at.getFullYear() === new Date().getFullYear() ? undefined : 'numeric'
  return at.toLocaleString(locale(), { year, month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit' })
}

export function date(moment: string): string {
  return new Date(moment).toLocaleDateString(locale(), { dateStyle: 'medium' })
}

export function number(value: number, options?: Intl.NumberFormatOptions): string {
  return value.toLocaleString(locale(), options)
}

export function listed(items: string[]): string {
  return items.join(language.value === 'zh' ? '、' : ', ')
}

export function fileSize(bytes: number): string {
  return bytes < 1 << 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / (1 << 20)).toFixed(1)} MB`
}
