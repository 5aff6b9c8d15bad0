<script setup lang="ts">
import { ElAlert, ElButton, ElInput } from 'element-plus'
import { computed, ref } from 'vue'
import { api } from '../../api/client'
import { useAction } from '../../api/loading'
import type { Schema } from '../../api/types'
import FieldList from '../../components/FieldList.vue'
import { inPlainWords } from '../../transcript/message'
import { t } from '../wording'
import DecisionCard from './DecisionCard.vue'

/** A request of one's own thread, or someone else's call that waits for one's role. */
const { request } = defineProps<{ request: Schema<'PendingRequest'> | Schema<'CallToApprove'> }>()
const emit = defineEmits<{ resolved: [outcome: Schema<'Resolved'>] }>()
const text = ref('')
const own = computed(() => ('kind' in request ? request : undefined))
const kind = computed(() => {
  if ('owner_name' in request) return t('approvalFor', { name: request.owner_name })
  return request.approver_role ? t('waitsForRole', { role: request.approver_role }) : t(`request.${request.kind}`)
})
const warning = computed(() => {
  const earlier: { status: string; same_arguments: boolean }[] = request.earlier_calls
  if (earlier.some(({ status }) => status === 'unknown')) return t('earlierUnknown')
  return earlier.some(({ status, same_arguments }) => status === 'ok' && same_arguments) ? t('earlierSame') : undefined
})

const { busy, run: resolve } = useAction(
  async (decision: Schema<'Resolution'>['decision'], said: string = text.value) => {
    emit('resolved', await api.post(`/pending-requests/${request.id}/resolve`, { decision, text: said }))
  },
)
</script>

<template>
  <DecisionCard
    :kind
    :title="request.prompt || inPlainWords(request.tool, request.arguments)"
    :expires-at="request.expires_at"
  >
    <template #origin><slot /></template>
    <template v-if="own?.kind === 'question'">
      <div v-if="own.choices.length" class="row wrap">
        <button
          v-for="choice in own.choices"
          :key="choice"
          class="chip choice"
          :disabled="busy"
          @click="resolve('answer', choice)"
        >
          {{ choice }}
        </button>
      </div>
      <form class="row" @submit.prevent="resolve('answer')">
        <ElInput v-model="text" :aria-label="t('yourAnswer')" :placeholder="t('yourAnswer')" required />
        <ElButton type="primary" native-type="submit" :disabled="busy">{{ t('answer') }}</ElButton>
        <ElButton :disabled="busy" @click="resolve('reject')">{{ t('skip') }}</ElButton>
      </form>
    </template>
    <template v-else>
      <div v-if="request.tool !== 'confirm_action'" class="exact">
        <FieldList :fields="request.arguments" />
        <p class="faint">{{ t('tool') }} <code>{{ request.tool }}</code></p>
      </div>
      <ElAlert v-if="warning" type="warning" :title="warning" :closable="false" show-icon />
      <details v-if="own?.earlier_calls.length">
        <summary class="faint">{{ t('earlierCalls', { count: own.earlier_calls.length }) }}</summary>
        <FieldList
          v-for="call in own.earlier_calls"
          :key="call.id"
          :fields="{ [t(`outcome.${call.status}`)]: call.arguments }"
        />
      </details>
      <div class="row">
        <ElInput v-model="text" :aria-label="t('comment')" :placeholder="t('comment')" />
        <ElButton v-if="!own?.approver_role" type="primary" :disabled="busy" @click="resolve('approve')">{{
          t('approve')
        }}</ElButton>
        <ElButton :disabled="busy" @click="resolve('reject')">{{
          t(own?.approver_role ? 'withdraw' : 'reject')
        }}</ElButton>
      </div>
    </template>
  </DecisionCard>
</template>

<style scoped>
.exact {
  padding: 10px 12px;
  border-radius: var(--radius);
  background: var(--shelf);
}
.exact p {
  margin: 8px 0 0;
  padding-top: 6px;
  border-top: 1px solid var(--line);
  overflow-wrap: anywhere;
}
.choice {
  max-width: 100%;
  text-align: start;
}
</style>
