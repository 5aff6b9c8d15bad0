<script setup lang="ts">
import { MoreFilled } from '@element-plus/icons-vue'
import { ElDropdown, ElDropdownItem, ElDropdownMenu, ElFormItem, ElInput } from 'element-plus'
import { ref } from 'vue'
import { useRouter } from 'vue-router'
import { addressOf, api } from '../../api/client'
import type { Schema } from '../../api/types'
import FormDialog from '../../components/FormDialog.vue'
import IconButton from '../../components/IconButton.vue'
import { announce, confirmed, report } from '../../report'
import { date } from '../../wording/formats'
import { threadChanges } from '../threads/changes'
import { t } from '../wording'

const { thread } = defineProps<{ thread: Schema<'ThreadDetails'> }>()
const emit = defineEmits<{ changed: [thread: Schema<'ThreadDetails'>] }>()
const router = useRouter()
const newTitle = ref<string>()

async function change(changes: Partial<Schema<'ThreadChanges'>>) {
  emit('changed', await api.patch(`/threads/${thread.id}`, changes))
  threadChanges.value++
}

function save(format: 'md' | 'docx') {
  Object.assign(document.createElement('a'), {
    href: addressOf(`/threads/${thread.id}/export`, { format }),
    download: '',
  }).click()
}

async function remove() {
  if (!(await confirmed(t('confirmRemoveThread')))) return
  const { erase_at } = await api.delete(`/threads/${thread.id}`)
  announce(erase_at ? t('erasedOn', { date: date(erase_at) }) : t('keptOnRecord'))
  threadChanges.value++
  await router.push('/')
}
</script>

<template>
  <ElDropdown trigger="click" placement="bottom-end" :persistent="false">
    <IconButton :icon="MoreFilled" :label="t('threadMenu')" />
    <template #dropdown>
      <ElDropdownMenu>
        <ElDropdownItem @click="newTitle = thread.title">{{ t('rename') }}</ElDropdownItem>
        <ElDropdownItem @click="change({ pinned: !thread.pinned }).catch(report)">
          {{ t(thread.pinned ? 'unpin' : 'pin') }}
        </ElDropdownItem>
        <ElDropdownItem @click="change({ favourite: !thread.favourite }).catch(report)">
          {{ t(thread.favourite ? 'unfavourite' : 'favourite') }}
        </ElDropdownItem>
        <ElDropdownItem @click="change({ archived: !thread.archived }).catch(report)">
          {{ t(thread.archived ? 'unarchive' : 'archive') }}
        </ElDropdownItem>
        <ElDropdownItem divided @click="save('docx')">{{ t('exportAs', { format: 'Word' }) }}</ElDropdownItem>
        <ElDropdownItem @click="save('md')">{{ t('exportAs', { format: 'Markdown' }) }}</ElDropdownItem>
        <ElDropdownItem divided @click="remove().catch(report)">{{ t('remove') }}</ElDropdownItem>
      </ElDropdownMenu>
    </template>
  </ElDropdown>
  <FormDialog
    v-if="newTitle !== undefined"
    :title="t('rename')"
    :submit="() => change({ title: newTitle })"
    @close="newTitle = undefined"
  >
    <ElFormItem :label="t('name')"><ElInput v-model="newTitle" maxlength="500" required /></ElFormItem>
  </FormDialog>
</template>
