import { language } from './language'

/** The browser's own variety of the language, such as en-GB, if it has one. */
function locale(): string {
  return navigator.languages.find((one) => one.startsWith(language.value)) ?? language.value
}

export function dateTime(moment: string): string {
  return new Date(moment).toLocaleString(locale(), { dateStyle: 'medium', timeStyle: 'short' })
}

export function date(moment: string): string {
  return new Date(moment).toLocaleDateString(locale(), { dateStyle: 'medium' })
}

export function number(value: number, options?: Intl.NumberFormatOptions): string {
  return value.toLocaleString(locale(), options)
}

export function fileSize(bytes: number): string {
  return bytes < 1 << 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / (1 << 20)).toFixed(1)} MB`
}
