<script setup lang="ts">
import { Search, TakeawayBox } from '@element-plus/icons-vue'
import { ElInput } from 'element-plus'
import { ref, watch } from 'vue'
import { activity } from '../../activity/activity'
import { api } from '../../api/client'
import { useLoaded, usePaged } from '../../api/loading'
import IconButton from '../../components/IconButton.vue'
import PagedList from '../../components/PagedList.vue'
import { useSettled } from '../../components/settled'
import { t } from '../wording'
import { threadChanges } from './changes'
import ThreadLinks from './ThreadLinks.vue'

const typed = ref('')
const q = useSettled(typed)
const archived = ref(false)
const pinned = useLoaded(() => api.all('/threads', { pinned: true }))
const threads = usePaged((cursor) =>
  api.get('/threads', { q: q.value, archived: archived.value, pinned: archived.value ? null : false, cursor }),
)

const order = () => activity.value?.threads.map((thread) => [thread.thread_id, thread.title_version]).join()
watch([order, threadChanges], () => Promise.all([pinned.reload(), threads.reload()]))
</script>

<template>
  <nav :aria-label="t('threads')">
    <div class="row">
      <ElInput
        v-model="typed"
        :prefix-icon="Search"
        :placeholder="t('searchThreads')"
        :aria-label="t('searchThreads')"
        clearable
      />
      <IconButton :icon="TakeawayBox" :label="t('archived')" :aria-pressed="archived" @click="archived = !archived" />
    </div>
    <ThreadLinks v-if="!q && !archived && pinned.value?.length" :heading="t('pinned')" :threads="pinned.value" />
    <PagedList :paged="threads">
      <template #default="{ items }">
        <ThreadLinks :heading="t(q ? 'found' : archived ? 'archived' : 'recent')" :threads="items" />
      </template>
      <template #empty>
        <p v-if="q || archived || !pinned.value?.length" class="faint">
          {{ t(q ? 'nothingFound' : archived ? 'noArchived' : 'noThreads') }}
        </p>
      </template>
    </PagedList>
  </nav>
</template>

<style scoped>
nav {
  margin-top: 14px;
}
.row {
  gap: 4px;
}
p {
  margin: 14px 10px;
}
</style>
