import { valueLabel } from '../consoles/labels'
import { wording } from '../wording/define'

/** An action of the audit log is `subject.deed`. An auditor's own are `audit.records_deed`. */
export function actionLabel(action: string): string {
  const [, records, use] = /^audit\.(\w+)_([a-z]+)$/.exec(action) ?? []
  const [subject, deed] = action.split('.')
  const what = records ? wording(`records.${records}`) : valueLabel(subject, 'kind')
  return (what && wording(`deed.${use ?? deed}`, { what })) ?? action
}
