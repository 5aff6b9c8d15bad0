<script setup lang="ts">
import { Paperclip, Top } from '@element-plus/icons-vue'
import { ElButton, ElInput } from 'element-plus'
import { computed, onMounted, ref } from 'vue'
import { api } from '../../api/client'
import { useAction } from '../../api/loading'
import { Problem } from '../../api/problem'
import { upload } from '../../api/upload'
import FilePicker from '../../components/FilePicker.vue'
import IconButton from '../../components/IconButton.vue'
import { report } from '../../report'
import FileChip from '../files/FileChip.vue'
import { useFileDrop } from '../files/drop'
import { useUploads } from '../files/uploads'
import { t } from '../wording'
import { type Outgoing, useDraft } from './draft'

const props = defineProps<{
  place: string
  running?: boolean
  /** Makes the thread, if there is none yet. */
  thread: () => Promise<string>
  send: (message: Outgoing, threadId: string) => Promise<unknown>
}>()
defineEmits<{ stop: [] }>()

const hasKeyboard = !matchMedia('(pointer: coarse)').matches
const draft = useDraft(props.place)
const field = ref<InstanceType<typeof ElInput>>()
const threadId = async () => (draft.threadId ??= await props.thread())

const { uploads, add } = useUploads(async (file, onProgress, signal) => {
  const { id, name, unread_pages } = await upload(`/threads/${await threadId()}/files`, file, onProgress, signal).catch(
    forgetIfGone,
  )
  draft.files.push({ id, name })
  if (unread_pages.length) report(t('unreadPages', { name, pages: unread_pages.join(', ') }))
})
const dragging = useFileDrop(add)
const sendable = computed(() => !props.running && !uploads.length && Boolean(draft.text.trim() || draft.files.length))

const submit = useAction(async () => {
  if (!sendable.value) return
  const { text, files, key } = draft
  await props.send({ text, file_ids: files.map(({ id }) => id), key }, await threadId()).catch(forgetIfGone)
  // What was typed in the meantime stays.
  Object.assign(draft, { text: draft.text.replace(text, ''), files: [], threadId: undefined })
})

function forgetIfGone(error: unknown): never {
  if (error instanceof Problem && error.status === 404) Object.assign(draft, { files: [], threadId: undefined })
  throw error
}

function onKey(event: Event) {
  const { key, shiftKey, isComposing, keyCode } = event as KeyboardEvent
  // Safari ends the composition before it reports the Enter that confirmed it, but gives that the code 229.
  if (key !== 'Enter' || shiftKey || isComposing || keyCode === 229 || !hasKeyboard) return
  event.preventDefault()
  void submit.run()
}

function onPaste(event: ClipboardEvent) {
  const { files = [], types = [] } = event.clipboardData ?? {}
  // Word and Excel put a picture of the selection beside its text.
  if (!files.length || (types.includes('text/plain') && types.includes('text/html'))) return
  event.preventDefault()
  add(files)
}

async function detach(id: string) {
  draft.files = draft.files.filter((file) => file.id !== id)
  await api.delete(`/files/${id}`)
}

function suggest(text: string) {
  draft.text = text
  field.value?.focus()
}

onMounted(() => hasKeyboard && field.value?.focus())
defineExpose({ suggest })
</script>

<template>
  <form class="composer" :class="{ dragging }" @submit.prevent="submit.run" @paste="onPaste">
    <div v-if="draft.files.length || uploads.length" class="row wrap attached">
      <FileChip v-for="{ id, name } in draft.files" :key="id" :name @remove="detach(id).catch(report)" />
      <FileChip v-for="({ name, share, cancel }, index) in uploads" :key="index" :name :share @remove="cancel" />
    </div>
    <ElInput
      ref="field"
      v-model="draft.text"
      type="textarea"
      resize="none"
      :autosize="{ minRows: 1, maxRows: 10 }"
      :aria-label="t('message')"
      :placeholder="t(dragging ? 'dropHere' : 'composerHint')"
      @keydown="onKey"
    />
    <div class="row">
      <FilePicker v-slot="{ pick }" multiple @picked="add">
        <IconButton :icon="Paperclip" :label="t('attach')" @click="pick" />
      </FilePicker>
      <div class="grow"><slot /></div>
      <ElButton v-if="running" circle type="primary" :aria-label="t('stop')" @click="$emit('stop')"
        ><i class="square"
      /></ElButton>
      <ElButton
        v-else
        circle
        type="primary"
        native-type="submit"
        :icon="Top"
        :aria-label="t('send')"
        :disabled="!sendable"
      />
    </div>
  </form>
</template>

<style scoped>
.composer {
  padding: 8px;
  border: 1px solid var(--edge);
  border-radius: 18px;
  background: var(--card);
  box-shadow: var(--shadow);
}
.composer:focus-within {
  border-color: var(--faint);
}
.composer.dragging {
  border: 1px dashed var(--accent);
  background: var(--accent-wash);
}
.attached {
  padding: 2px 2px 4px;
}
.composer :deep(textarea) {
  padding: 6px 8px;
  background: none;
  box-shadow: none;
  font-size: 16px; /* iOS zooms in on anything smaller */
}
.square {
  width: 10px;
  height: 10px;
  border-radius: 2px;
  background: currentcolor;
}
</style>
