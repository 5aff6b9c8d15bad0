import { en as sharedEn } from '../../wording/en'
import { defineWording } from '../../wording/define'
import { zh as sharedZh } from '../../wording/zh'
import { en } from './en'
import { zh } from './zh'

export const t = defineWording({ ...sharedEn, ...en }, { ...sharedZh, ...zh })
