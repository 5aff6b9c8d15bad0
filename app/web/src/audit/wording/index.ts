import { shared } from '../../consoles/wording'
import { defineWording } from '../../wording/define'
import { en } from './en'
import { zh } from './zh'

export const t = defineWording({ ...shared.en, ...en }, { ...shared.zh, ...zh })
