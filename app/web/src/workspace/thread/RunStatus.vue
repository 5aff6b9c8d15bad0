<script setup lang="ts">
import { ElAlert, ElButton } from 'element-plus'
import { computed } from 'vue'
import { api } from '../../api/client'
import { useAction } from '../../api/loading'
import { Problem } from '../../api/problem'
import { explain } from '../../wording'
import { wording } from '../../wording/define'
import { t } from '../wording'
import { useThread } from './liveThread'

const { id, conversation, connected, started } = useThread()
const ending = computed(() => {
  const { error, exitReason } = conversation
  return error ? explain(new Problem(error.code, error.message)) : wording(`exit.${exitReason}`)
})
const status = computed(() => {
  const { running, queuePosition } = conversation
  if (!connected.value) return t('reconnecting')
  return running && (queuePosition ? t('queued', { position: queuePosition }) : t('working'))
})

/** Only a message with nothing after it is sent again, so that no finished step is lost or repeated. */
const unanswered = computed(() => conversation.messages.slice(-1).find(({ role }) => role === 'user'))
const retry = useAction(async (messageId: string) =>
  started(await api.post(`/threads/${id}/messages/${messageId}/regenerate`)),
)
</script>

<template>
  <p v-for="(hint, index) in conversation.hints" :key="index" class="faint">
    {{ wording(`hint.${hint.code}`) ?? (hint.message || t('otherModel')) }}
  </p>
  <ElAlert
    v-if="ending && !conversation.running"
    :type="conversation.error ? 'error' : 'warning'"
    :title="ending"
    :closable="false"
    show-icon
  >
    <ElButton v-if="unanswered" size="small" @click="retry.run(unanswered.id)">{{ t('retry') }}</ElButton>
  </ElAlert>
  <p class="row faint status" role="status">
    <template v-if="status"><i class="dot pulsing" />{{ status }}</template>
    <span v-else-if="conversation.exitReason === 'normal'" class="for-screen-readers">{{ t('news.replied') }}</span>
  </p>
</template>

<style scoped>
.status {
  height: 22px;
  margin: 8px 0 0 4px;
}
</style>
