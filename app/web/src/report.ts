import { ElMessage } from 'element-plus'
import { explain } from './i18n'

/** Tells the person that something they asked for did not happen. */
export function report(error: unknown) {
  ElMessage.error({ message: explain(error), grouping: true, duration: 6000 })
}
