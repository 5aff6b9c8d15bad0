<script setup lang="ts">
import { ElButton, ElFormItem, ElInput } from 'element-plus'
import { ref } from 'vue'
import { api } from '../api/client'
import { useAction, useLoaded } from '../api/loading'
import FormDialog from '../components/FormDialog.vue'
import SettingRow from './SettingRow.vue'
import { t } from './wording'

const servers = useLoaded(async () =>
  (await api.all('/mcp-servers')).filter((one) => one.user_credentials !== 'unused'),
)
const form = ref<{ id: string; credential: string }>()
const submit = (id: string) =>
  api.put(`/mcp-servers/${id}/credential`, { credential: form.value?.credential ?? '' }).then(servers.reload)
const disconnect = useAction((id: string) => api.delete(`/mcp-servers/${id}/credential`).then(servers.reload))
</script>

<template>
  <SettingRow
    v-for="{ id, name, address, credential } in servers.value"
    :key="id"
    :title="name"
    :hint="t(`credential.${credential}`)"
  >
    <ElButton v-if="credential !== 'unset'" text @click="disconnect.run(id)">{{ t('disconnect') }}</ElButton>
    <ElButton @click="form = { id, credential: '' }">{{ t('connect') }}</ElButton>
    <FormDialog v-if="form?.id === id" :title="name" :submit="() => submit(id)" @close="form = undefined">
      <p class="faint">{{ t('sentOnlyTo', { address }) }}</p>
      <ElFormItem :label="t('credential')"
        ><ElInput v-model="form.credential" type="password" autocomplete="new-password" required
      /></ElFormItem>
    </FormDialog>
  </SettingRow>
</template>
