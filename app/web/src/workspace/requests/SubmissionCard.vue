<script setup lang="ts">
import { ElAlert, ElButton, ElInput } from 'element-plus'
import { ref } from 'vue'
import { addressOf, api } from '../../api/client'
import { useAction } from '../../api/loading'
import type { Schema } from '../../api/types'
import { me } from '../../auth/session'
import { announce, report } from '../../report'
import { fileSize } from '../../wording/formats'
import { t } from '../wording'
import DecisionCard from './DecisionCard.vue'

const { submission } = defineProps<{ submission: Schema<'ShownSubmission'> }>()
const emit = defineEmits<{ decided: [] }>()
const comment = ref('')

const { busy, run: decide } = useAction(async (decision: Schema<'SubmissionDecision'>['decision']) => {
  const { status, problem } = await api.post(`/oa/submissions/${submission.id}/decide`, {
    decision,
    comment: comment.value,
  })
  if (problem) report(`${t(`submission.${status}`)} ${problem}`)
  else announce(t(`submission.${status}`))
  emit('decided')
})
</script>

<template>
  <DecisionCard
    :kind="t('submissionBetween', { from: submission.requester.name, to: submission.approver.name })"
    :title="submission.path"
  >
    <template #origin
      ><span class="faint">{{ t(`submission.${submission.status}`) }}</span></template
    >
    <p
      v-for="(words, index) in [submission.note, submission.comment, submission.problem].filter(Boolean)"
      :key="index"
      class="verbatim"
    >
      {{ words }}
    </p>
    <a :href="addressOf(`/oa/submissions/${submission.id}/download`)" download
      >{{ t('download') }} · {{ fileSize(submission.size) }}</a
    >
    <template v-if="submission.status === 'pending'">
      <ElAlert v-if="submission.replaces" type="warning" :title="t('replaces')" :closable="false" show-icon />
      <div v-if="submission.approver.id === me?.id" class="row">
        <ElInput v-model="comment" :aria-label="t('comment')" :placeholder="t('comment')" maxlength="2000" />
        <ElButton type="primary" :disabled="busy" @click="decide('approve')">{{ t('approve') }}</ElButton>
        <ElButton :disabled="busy" @click="decide('reject')">{{ t('reject') }}</ElButton>
      </div>
      <div v-else>
        <ElButton :disabled="busy" @click="decide('withdraw')">{{ t('withdraw') }}</ElButton>
      </div>
    </template>
  </DecisionCard>
</template>
