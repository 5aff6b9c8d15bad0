import { reactive, watch } from 'vue'
import { randomKey } from '../../api/client'
import { me } from '../../auth/session'

export interface Draft {
  text: string
  files: { id: string; name: string }[]
  /** The thread that holds the files. */
  threadId?: string
  /** Stays the same while the draft does, so that sending it again after a lost reply starts no second run. */
  key: string
}

export interface Outgoing {
  text: string
  file_ids: string[]
  key: string
}

/** What is not sent yet outlasts a reload. It ends with the tab, so a shared computer does not keep it. */
export function useDraft(place: string): Draft {
  const name = `draft ${me.value?.id} ${place}`
  const draft = reactive<Draft>({
    text: '',
    files: [],
    key: randomKey(),
    ...JSON.parse(sessionStorage.getItem(name) ?? '{}'),
  })
  watch([() => draft.text, () => draft.files.length], () => (draft.key = randomKey()), { flush: 'sync' })
  watch(draft, () => sessionStorage.setItem(name, JSON.stringify(draft)), { flush: 'sync' })
  return draft
}
