<script setup lang="ts">
import { Search, Star, TakeawayBox } from '@element-plus/icons-vue'
import { ElInput } from 'element-plus'
import { computed, ref, watch } from 'vue'
import { activity } from '../../activity/activity'
import { api } from '../../api/client'
import { useLoaded, usePaged } from '../../api/loading'
import IconButton from '../../components/IconButton.vue'
import PagedList from '../../components/PagedList.vue'
import { useSettled } from '../../components/settled'
import { t } from '../wording'
import { threadChanges } from './changes'
import ThreadLinks from './ThreadLinks.vue'

const SHELVES = {
  recent: { filter: { pinned: false }, empty: 'noThreads' },
  favourites: { filter: { favourite: true }, empty: 'noFavourites' },
  archived: { filter: { archived: true }, empty: 'noArchived' },
} as const

const typed = ref('')
const q = useSettled(typed)
const shelf = ref<keyof typeof SHELVES>('recent')
const toggle = (to: typeof shelf.value) => (shelf.value = shelf.value === to ? 'recent' : to)
const pinned = useLoaded(() => api.all('/threads', { pinned: true }))
const threads = usePaged((cursor) => api.get('/threads', { q: q.value, ...SHELVES[shelf.value].filter, cursor }))
const showsPinned = computed(() => !q.value && shelf.value === 'recent' && Boolean(pinned.value?.length))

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
      <IconButton
        v-for="(icon, name) in { favourites: Star, archived: TakeawayBox }"
        :key="name"
        :icon
        :label="t(name)"
        :aria-pressed="shelf === name"
        @click="toggle(name)"
      />
    </div>
    <ThreadLinks v-if="showsPinned" :heading="t('pinned')" :threads="pinned.value ?? []" />
    <PagedList :paged="threads">
      <template #default="{ items }">
        <ThreadLinks :heading="t(q ? 'found' : shelf)" :threads="items" />
      </template>
      <template #empty>
        <p v-if="!showsPinned" class="faint">{{ t(q ? 'nothingFound' : SHELVES[shelf].empty) }}</p>
      </template>
    </PagedList>
  </nav>
</template>

<style scoped>
nav {
  margin-top: 14px;
}
.row {
  gap: 2px;
}
p {
  margin: 14px 10px;
}
</style>
