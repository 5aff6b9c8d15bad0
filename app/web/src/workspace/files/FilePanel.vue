<script setup lang="ts">
import { Back, Close, Delete, Document, FolderOpened, RefreshLeft, TakeawayBox } from '@element-plus/icons-vue'
import { computed, watch } from 'vue'
import { api } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import EmptyState from '../../components/EmptyState.vue'
import IconButton from '../../components/IconButton.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { confirmed } from '../../report'
import { fileSize } from '../../wording/formats'
import { useThread } from '../thread/liveThread'
import { t } from '../wording'
import FileVersions from './FileVersions.vue'

const fileId = defineModel<string>()
defineEmits<{ close: [] }>()
const { id, artifacts, conversation } = useThread()
const uploads = useLoaded(() => api.all(`/threads/${id}/files`))
const archived = useLoaded(async () => {
  const query = { archived: true }
  const lists = [api.all(`/threads/${id}/artifacts`, query), api.all(`/threads/${id}/files`, query)]
  return (await Promise.all(lists)).flat()
})
const reload = () => Promise.all([uploads.reload(), artifacts.reload(), archived.reload()])
watch(() => conversation.running, reload)
const groups = computed(() => ({
  artifacts: artifacts.value ?? [],
  uploads: uploads.value ?? [],
  archivedFiles: archived.value ?? [],
}))
const files = computed(() => Object.values(groups.value).flat())
const shown = computed(() => files.value.find((file) => file.id === fileId.value))

const remove = useAction(async (file: Schema<'File'>) => {
  if (!(await confirmed(t('confirmRemove', { name: file.name })))) return
  await api.delete(`/files/${file.id}`)
  await reload()
})

const archive = useAction(async (file: Schema<'File'>, archived: boolean) => {
  await api.patch(`/files/${file.id}`, { archived })
  await reload()
})
</script>

<template>
  <section class="panel" :aria-label="t('files')" @keydown.esc="$emit('close')">
    <header class="row bar">
      <IconButton v-if="shown" :icon="Back" :label="t('allFiles')" @click="fileId = undefined" />
      <h2 class="grow clipped">{{ shown?.name ?? t('files') }}</h2>
      <IconButton :icon="Close" :label="t('close')" @click="$emit('close')" />
    </header>
    <FileVersions v-if="shown" :key="`${shown.id} ${shown.version}`" :file="shown" />
    <div v-else class="list">
      <WhenLoaded :loaded="uploads">
        <EmptyState v-if="!files.length" :icon="FolderOpened" :title="t('noFiles')" :hint="t('noFilesHint')" />
        <template v-for="(members, group) in groups" :key="group">
          <h3 v-if="members.length" class="faint">{{ t(group) }}</h3>
          <div v-for="file in members" :key="file.id" class="row">
            <button class="entry grow" @click="fileId = file.id">
              <Document class="icon" aria-hidden="true" />
              <span class="grow clipped">{{ file.name }}</span>
              <span class="faint">{{ fileSize(file.size) }}</span>
            </button>
            <IconButton
              v-if="group === 'archivedFiles'"
              :icon="RefreshLeft"
              :label="t('unarchive')"
              @click="archive.run(file, false)"
            />
            <IconButton v-else :icon="TakeawayBox" :label="t('archive')" @click="archive.run(file, true)" />
            <IconButton :icon="Delete" :label="t('remove')" @click="remove.run(file)" />
          </div>
        </template>
      </WhenLoaded>
    </div>
  </section>
</template>

<style scoped>
.panel {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
  border-left: 1px solid var(--line);
  background: var(--card);
}
h2 {
  margin: 0;
  font-size: 15px;
  font-weight: 600;
}
h3 {
  margin: 12px 10px 2px;
  font-weight: 400;
}
.list {
  padding: 0 12px 12px 10px;
  overflow-y: auto;
}
</style>
