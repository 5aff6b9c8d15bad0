import { ElMessage } from 'element-plus'
import { explain, t } from './wording'

/** Tells the person that something they asked for did not happen. */
export function report(error: unknown) {
  ElMessage.error({ message: explain(error), grouping: true, duration: 6000 })
}

export function announce(message: string) {
  ElMessage.success({ message, grouping: true })
}

/** Asks before something that cannot be undone. */
export async function confirmed(question: string, action = t('remove')): Promise<boolean> {
  const { ask } = await import('./components/ask')
  return ask(question, action)
}
