<script setup lang="ts">
import { Delete, Document, Download, RefreshRight, Upload } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { onUnmounted } from 'vue'
import { addressOf, api } from '../../api/client'
import { useAction, useLoaded, usePaged } from '../../api/loading'
import { Problem } from '../../api/problem'
import type { Schema } from '../../api/types'
import { upload } from '../../api/upload'
import EmptyState from '../../components/EmptyState.vue'
import FilePicker from '../../components/FilePicker.vue'
import IconButton from '../../components/IconButton.vue'
import PagedList from '../../components/PagedList.vue'
import { confirmed } from '../../report'
import { explain } from '../../wording'
import { date, fileSize } from '../../wording/formats'
import { useFileDrop } from '../files/drop'
import FileChip from '../files/FileChip.vue'
import { useUploads } from '../files/uploads'
import { t } from '../wording'

const { baseId, editable } = defineProps<{ baseId: string; editable: boolean }>()
const documents = usePaged((cursor) => api.get(`/knowledge-bases/${baseId}/documents`, { cursor }))
const progress = useLoaded(() => api.get(`/knowledge-bases/${baseId}/progress`))
const reload = () => Promise.all([documents.reload(), progress.reload()])

const { uploads, add } = useUploads((...sending) =>
  upload(`/knowledge-bases/${baseId}/documents`, ...sending).then(reload),
)
useFileDrop((files) => editable && add(files))

const isBusy = ({ status, failure }: Schema<'KnowledgeDocument'>) => status !== 'ready' && !failure
const timer = setInterval(() => !document.hidden && documents.value?.items.some(isBusy) && reload(), 1500)
onUnmounted(() => clearInterval(timer))

const retry = useAction((id: string) => api.post(`/knowledge-bases/${baseId}/documents/${id}/retry`).then(reload))
const remove = useAction(async ({ id, name }: Schema<'KnowledgeDocument'>) => {
  if (await confirmed(t('confirmRemove', { name })))
    await api.delete(`/knowledge-bases/${baseId}/documents/${id}`).then(reload)
})
</script>

<template>
  <div class="row wrap summary">
    <span class="grow faint">{{ progress.value && t('baseProgress', progress.value) }}</span>
    <FileChip v-for="({ name, share, cancel }, index) in uploads" :key="index" :name :share @remove="cancel" />
    <FilePicker v-if="editable" v-slot="{ pick }" multiple @picked="add">
      <ElButton type="primary" :icon="Upload" @click="pick">{{ t('addDocuments') }}</ElButton>
    </FilePicker>
  </div>
  <PagedList :paged="documents">
    <template #default="{ items }">
      <ul class="ruled">
        <li v-for="one in items" :key="one.id" class="row">
          <div class="grow">
            {{ one.name }}
            <div class="faint">
              {{ t(`document.${one.status}`) }} · {{ fileSize(one.size) }} · {{ date(one.added_at) }}
            </div>
            <div v-if="one.unread_pages" class="faint">{{ t('unreadPageCount', { count: one.unread_pages }) }}</div>
            <div v-if="one.failure" class="faint failure">{{ explain(new Problem(one.failure.code, one.failure.message)) }}</div>
          </div>
          <progress
            v-if="isBusy(one)"
            :value="one.status === 'embedding' ? one.embedded : one.indexed"
            :max="one.passages ?? 1"
            :aria-label="one.name"
          />
          <IconButton
            v-if="editable && one.failure"
            :icon="RefreshRight"
            :label="t('retry')"
            @click="retry.run(one.id)"
          />
          <IconButton
            :icon="Download"
            :label="t('download')"
            :href="addressOf(`/knowledge-bases/${baseId}/documents/${one.id}/download`)"
            download
          />
          <IconButton v-if="editable" :icon="Delete" :label="t('remove')" @click="remove.run(one)" />
        </li>
      </ul>
    </template>
    <template #empty
      ><EmptyState :icon="Document" :title="t('noDocuments')" :hint="editable ? t('dropHere') : undefined"
    /></template>
  </PagedList>
</template>

<style scoped>
.summary {
  margin-top: 20px;
}
.failure {
  color: var(--bad);
}
progress {
  width: 80px;
}
</style>
