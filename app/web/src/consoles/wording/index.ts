import { defineWording } from '../../wording/define'
import { en as commonEn } from '../../wording/en'
import { zh as commonZh } from '../../wording/zh'
import { en } from './en'
import { zh } from './zh'

/** The words that both consoles have. */
export const shared = { en: { ...commonEn, ...en }, zh: { ...commonZh, ...zh } }
export const t = defineWording(shared.en, shared.zh)
