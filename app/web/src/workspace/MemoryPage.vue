<script setup lang="ts">
import { ChatLineRound, Delete, Edit, Notebook } from '@element-plus/icons-vue'
import { ElButton, ElFormItem, ElInput } from 'element-plus'
import { ref } from 'vue'
import { api } from '../api/client'
import { useAction, usePaged } from '../api/loading'
import EmptyState from '../components/EmptyState.vue'
import FormDialog from '../components/FormDialog.vue'
import IconButton from '../components/IconButton.vue'
import PagedList from '../components/PagedList.vue'
import PageFrame from '../components/PageFrame.vue'
import { confirmed } from '../report'
import { date } from '../wording/formats'
import { t } from './wording'

const memories = usePaged((cursor) => api.get('/memories', { cursor }))
const editing = ref<{ id?: string; text: string }>()

async function save() {
  const { id, text = '' } = editing.value ?? {}
  await (id ? api.patch(`/memories/${id}`, { text }) : api.post('/memories', { text }))
  await memories.reload()
}

const forget = useAction(async (id: string) => {
  if (await confirmed(t('confirmForget'), t('forget'))) await api.delete(`/memories/${id}`).then(memories.reload)
})
</script>

<template>
  <PageFrame :title="t('memory')" :hint="t('memoryHint')">
    <template #actions
      ><ElButton type="primary" @click="editing = { text: '' }">{{ t('add') }}</ElButton></template
    >
    <PagedList :paged="memories">
      <template #default="{ items }">
        <ul class="ruled">
          <li v-for="{ id, text, thread_id, updated_at } in items" :key="id" class="row">
            <div class="grow">
              <p class="verbatim">{{ text }}</p>
              <span class="faint">{{ date(updated_at) }}</span>
            </div>
            <IconButton
              v-if="thread_id"
              :icon="ChatLineRound"
              :label="t('openThread')"
              :href="`#/threads/${thread_id}`"
            />
            <IconButton :icon="Edit" :label="t('edit')" @click="editing = { id, text }" />
            <IconButton :icon="Delete" :label="t('forget')" @click="forget.run(id)" />
          </li>
        </ul>
      </template>
      <template #empty><EmptyState :icon="Notebook" :title="t('noMemories')" :hint="t('noMemoriesHint')" /></template>
    </PagedList>
    <FormDialog v-if="editing" :title="t('memory')" :submit="save" @close="editing = undefined">
      <ElFormItem :label="t('toRemember')"
        ><ElInput v-model="editing.text" type="textarea" :rows="4" required
      /></ElFormItem>
    </FormDialog>
  </PageFrame>
</template>
