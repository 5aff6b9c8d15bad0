<script setup lang="ts">
import { Search, Service } from '@element-plus/icons-vue'
import { ElButton, ElInput } from 'element-plus'
import { ref } from 'vue'
import { api } from '../../api/client'
import { useLoaded, usePaged } from '../../api/loading'
import { may } from '../../auth/session'
import EmptyState from '../../components/EmptyState.vue'
import PagedList from '../../components/PagedList.vue'
import PageFrame from '../../components/PageFrame.vue'
import { useSettled } from '../../components/settled'
import { t } from '../wording'
import AgentCard from './AgentCard.vue'

const typed = ref('')
const q = useSettled(typed)
const tag = ref('')
const mine = ref(false)
const tags = useLoaded(() => api.get('/agents/tags', { limit: 12 }))
const agents = usePaged((cursor) => api.get('/agents', { q: q.value, tag: tag.value, mine: mine.value, cursor }))
</script>

<template>
  <PageFrame :title="t('agents')" :hint="t('agentsHint')">
    <template #actions>
      <ElButton v-if="may('agent:create')" type="primary" tag="a" href="#/agents/new">{{ t('newAgent') }}</ElButton>
    </template>
    <div class="row wrap">
      <ElInput
        v-model="typed"
        :prefix-icon="Search"
        :placeholder="t('search')"
        :aria-label="t('searchAgents')"
        maxlength="200"
        clearable
      />
      <button class="chip" :aria-pressed="mine" @click="mine = !mine">{{ t('mine') }}</button>
      <button
        v-for="{ name } in tags.value?.items"
        :key="name"
        class="chip"
        :aria-pressed="tag === name"
        @click="tag = tag === name ? '' : name"
      >
        {{ name }}
      </button>
    </div>
    <PagedList :paged="agents">
      <template #default="{ items }">
        <ul class="tiles">
          <AgentCard v-for="agent in items" :key="agent.id" :agent />
        </ul>
      </template>
      <template #empty><EmptyState :icon="Service" :title="t(q || tag ? 'nothingFound' : 'noAgents')" /></template>
    </PagedList>
  </PageFrame>
</template>

<style scoped>
.el-input {
  width: 240px;
}
</style>
