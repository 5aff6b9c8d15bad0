<script setup lang="ts">
import { MessageBox } from '@element-plus/icons-vue'
import { watch } from 'vue'
import { activity, refreshActivity } from '../../activity/activity'
import { api } from '../../api/client'
import { useLoaded, usePaged } from '../../api/loading'
import EmptyState from '../../components/EmptyState.vue'
import PagedList from '../../components/PagedList.vue'
import PageFrame from '../../components/PageFrame.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { t } from '../wording'
import RequestCard from './RequestCard.vue'
import SubmissionCard from './SubmissionCard.vue'

const waiting = useLoaded(async () => {
  const lists = await Promise.all([
    api.all('/pending-requests'),
    api.all('/calls-to-approve'),
    api.all('/oa/submissions', { role: 'approver', pending: true }),
  ])
  return lists.flat()
})
const submitted = usePaged((cursor) => api.get('/oa/submissions', { role: 'requester', limit: 10, cursor }))

watch(() => activity.value?.waiting.join(), waiting.reload)
const refresh = () => Promise.all([waiting.reload(), refreshActivity()])
</script>

<template>
  <PageFrame :title="t('inbox')" :hint="t('inboxHint')">
    <WhenLoaded :loaded="waiting">
      <template #default="{ value: items }">
        <template v-for="item in items" :key="item.id">
          <SubmissionCard v-if="'requester' in item" :submission="item" @decided="refresh" />
          <RequestCard v-else :request="item" @resolved="refresh">
            <RouterLink v-if="'thread_id' in item" :to="`/threads/${item.thread_id}`" class="faint">{{
              t('openThread')
            }}</RouterLink>
          </RequestCard>
        </template>
      </template>
      <template #empty><EmptyState :icon="MessageBox" :title="t('nothingWaits')" /></template>
    </WhenLoaded>
    <PagedList :paged="submitted">
      <template #default="{ items }">
        <h2 class="section">{{ t('mySubmissions') }}</h2>
        <SubmissionCard v-for="submission in items" :key="submission.id" :submission @decided="submitted.reload" />
      </template>
    </PagedList>
  </PageFrame>
</template>
