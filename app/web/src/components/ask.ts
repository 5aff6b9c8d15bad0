import { ElMessageBox } from 'element-plus'
import { t } from '../wording'

export function ask(question: string, action: string): Promise<boolean> {
  return ElMessageBox.confirm(question, action, { confirmButtonText: action, cancelButtonText: t('cancel') }).then(
    () => true,
    () => false,
  )
}
