<script setup lang="ts">
import { Delete, Plus } from '@element-plus/icons-vue'
import { ElButton, ElPopconfirm } from 'element-plus'
import { onUnmounted } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { api } from '../api/client'
import { t } from '../i18n'
import { report } from '../report'
import { loadMoreThreads, loadThreads, threads } from './threads'

const route = useRoute()
const router = useRouter()
loadThreads().catch(report)
onUnmounted(() => (threads.value = undefined))

async function remove(id: string) {
  if (route.params.id === id) await router.push('/')
  await api('DELETE', `/threads/${id}`)
  await loadThreads()
}
</script>

<template>
  <ElButton :icon="Plus" @click="router.push('/')">{{ t('newThread') }}</ElButton>
  <nav :aria-label="t('menu')">
    <p v-if="threads?.items.length === 0" class="faint">{{ t('noThreads') }}</p>
    <div v-for="thread in threads?.items" :key="thread.id" :class="{ current: route.params.id === thread.id }">
      <RouterLink :to="`/threads/${thread.id}`">{{ thread.title || t('untitled') }}</RouterLink>
      <ElPopconfirm :title="t('confirmRemove')" :persistent="false" @confirm="remove(thread.id).catch(report)">
        <template #reference><ElButton link :icon="Delete" :aria-label="t('remove')" /></template>
      </ElPopconfirm>
    </div>
    <ElButton v-if="threads?.next" text @click="loadMoreThreads().catch(report)">{{ t('more') }}</ElButton>
  </nav>
</template>

<style scoped>
nav {
  overflow-y: auto;
}
p {
  padding: 0 8px;
}
nav > div {
  display: flex;
  padding-right: 6px;
  border-radius: 8px;
}
nav > div:hover,
.current {
  background: var(--line);
}
a {
  flex: 1;
  overflow: hidden;
  padding: 6px 8px;
  color: inherit;
  font-size: 14px;
  text-decoration: none;
  text-overflow: ellipsis;
  white-space: nowrap;
}
nav > div:not(:hover, :focus-within, .current) .el-button {
  opacity: 0;
}
</style>
