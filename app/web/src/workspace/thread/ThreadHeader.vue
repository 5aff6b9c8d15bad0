<script setup lang="ts">
import { FolderOpened } from '@element-plus/icons-vue'
import { computed, onUnmounted, watchEffect } from 'vue'
import { pageTitle } from '../../activity/attention'
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import IconButton from '../../components/IconButton.vue'
import { t } from '../wording'
import { useThread } from './liveThread'
import ThreadMenu from './ThreadMenu.vue'

defineProps<{ filesOpen: boolean }>()
defineEmits<{ files: [] }>()
const { details } = useThread()
const title = computed(() => details.value?.title || t('untitled'))
const agentId = computed(() => details.value?.agent_id)
const agent = useLoaded(async () => (agentId.value ? api.get(`/agents/${agentId.value}`) : null))

watchEffect(() => (pageTitle.value = details.value?.title ?? ''), { flush: 'post' })
onUnmounted(() => (pageTitle.value = ''))
</script>

<template>
  <header class="row bar">
    <h1 class="clipped">{{ details.value ? title : '' }}</h1>
    <span class="grow clipped faint">{{ agent.value?.name }}</span>
    <IconButton :icon="FolderOpened" :label="t('files')" :aria-pressed="filesOpen" @click="$emit('files')" />
    <ThreadMenu v-if="details.value" :thread="details.value" @changed="details.value = $event" />
  </header>
</template>

<style scoped>
h1 {
  margin: 0;
  font-size: 15px;
  font-weight: 600;
}
header {
  border-bottom: 1px solid var(--line);
}
@media (max-width: 760px) {
  span {
    visibility: hidden;
  }
}
</style>
