<script setup lang="ts">
import { Edit, RefreshRight, Share } from '@element-plus/icons-vue'
import { ElFormItem, ElInput } from 'element-plus'
import { computed, ref } from 'vue'
import { useRouter } from 'vue-router'
import { api } from '../../api/client'
import { useAction } from '../../api/loading'
import CopyButton from '../../components/CopyButton.vue'
import FormDialog from '../../components/FormDialog.vue'
import IconButton from '../../components/IconButton.vue'
import { confirmed } from '../../report'
import type { Message } from '../../transcript/message'
import { threadChanges } from '../threads/changes'
import { t } from '../wording'
import { useThread } from './liveThread'
import ReplyRating from './ReplyRating.vue'

const { message } = defineProps<{ message: Message }>()
const { id, conversation, started } = useThread()
const router = useRouter()
const edited = ref<string>()
const isLast = computed(() => conversation.messages.at(-1)?.id === message.id)
const isStep = computed(() => message.status === 'streaming' || message.tool_calls.length > 0)

async function resend() {
  started(await api.post(`/threads/${id}/messages/${message.id}/edit`, { text: edited.value ?? '' }))
}

const regenerate = useAction(async () => {
  if (!isLast.value && !(await confirmed(t('laterMessagesGo'), t('regenerate')))) return
  started(await api.post(`/threads/${id}/messages/${message.id}/regenerate`))
})

const fork = useAction(async () => {
  const copy = await api.post(`/threads/${id}/fork`, { message_id: message.id })
  threadChanges.value++
  await router.push(`/threads/${copy.id}`)
})
</script>

<template>
  <div v-if="!isStep" class="actions" :class="[message.role, { last: isLast }]">
    <CopyButton :text="message.text" />
    <ReplyRating v-if="message.role === 'assistant'" :message />
    <template v-if="!conversation.running">
      <IconButton v-if="message.role === 'user'" :icon="Edit" :label="t('edit')" @click="edited = message.text" />
      <template v-else>
        <IconButton :icon="RefreshRight" :label="t('regenerate')" @click="regenerate.run" />
        <IconButton :icon="Share" :label="t('fork')" @click="fork.run" />
      </template>
    </template>
    <FormDialog
      v-if="edited !== undefined"
      :title="t('editMessage')"
      :action="t('send')"
      :width="680"
      :submit="resend"
      @close="edited = undefined"
    >
      <ElFormItem :label="t('laterMessagesGo')">
        <ElInput v-model="edited" type="textarea" :autosize="{ minRows: 4, maxRows: 16 }" required />
      </ElFormItem>
    </FormDialog>
  </div>
</template>

<style scoped>
.actions {
  display: flex;
  margin: 2px 0 0 -8px;
}
.user {
  justify-content: flex-end;
  margin-bottom: -12px;
}
@media (hover: hover) {
  article:not(:hover, :focus-within) > .actions:not(.last.assistant) {
    opacity: 0;
  }
}
</style>
