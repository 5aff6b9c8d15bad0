<script setup lang="ts">
import { Delete } from '@element-plus/icons-vue'
import { ElButton, ElCheckbox, ElCheckboxGroup, ElFormItem, ElInput } from 'element-plus'
import { ref } from 'vue'
import { api } from '../api/client'
import { useAction, useLoaded } from '../api/loading'
import type { Schema } from '../api/types'
import { may, me } from '../auth/session'
import CopyButton from '../components/CopyButton.vue'
import FormDialog from '../components/FormDialog.vue'
import IconButton from '../components/IconButton.vue'
import WhenLoaded from '../components/WhenLoaded.vue'
import { valueLabel } from '../consoles/labels'
import '../consoles/wording'
import { confirmed } from '../report'
import { date, listed } from '../wording/formats'
import SettingRow from './SettingRow.vue'
import { t } from './wording'

const tokens = useLoaded(() => api.all('/auth/tokens'))
const form = ref<Schema<'NewApiToken'>>()
const made = ref<Schema<'ApiToken'>>()

async function submit() {
  made.value = await api.post('/auth/tokens', form.value)
  await tokens.reload()
}

const remove = useAction(async ({ id, name }: Schema<'ApiToken'>) => {
  if (await confirmed(t('confirmRemove', { name }))) await api.delete(`/auth/tokens/${id}`).then(tokens.reload)
})
</script>

<template>
  <SettingRow :title="t('apiTokens')" :hint="t('apiTokensHint')">
    <div class="row">
      <ElButton tag="a" href="/docs" target="_blank">{{ t('apiReference') }}</ElButton>
      <ElButton @click="form = { name: '', scopes: may('chat:use') ? ['chat:use'] : [], expires_in_days: 30 }">
        {{ t('newToken') }}
      </ElButton>
    </div>
    <div class="tokens">
      <WhenLoaded v-slot="{ value }" :loaded="tokens">
        <div v-for="token in value" :key="token.id" class="card">
          <div class="row">
            <div class="grow">
              {{ token.name }}
              <div class="faint">
                {{ t('validUntil', { date: date(token.expires_at) }) }} · {{ listed(token.scopes.map((scope) => valueLabel(scope))) }}
              </div>
            </div>
            <IconButton :icon="Delete" :label="t('remove')" @click="remove.run(token)" />
          </div>
          <template v-if="made?.id === token.id && made.token">
            <div class="row">
              <code class="grow">{{ made.token }}</code
              ><CopyButton :text="made.token" />
            </div>
            <strong class="faint">{{ t('shownOnce') }}</strong>
          </template>
        </div>
      </WhenLoaded>
    </div>
    <FormDialog v-if="form" :title="t('newToken')" :submit @close="form = undefined">
      <ElFormItem :label="t('name')"><ElInput v-model="form.name" required /></ElFormItem>
      <ElFormItem :label="t('days')"
        ><ElInput v-model.number="form.expires_in_days" type="number" min="1" required
      /></ElFormItem>
      <ElFormItem :label="t('scopes')">
        <ElCheckboxGroup v-model="form.scopes">
          <ElCheckbox v-for="scope in me?.permissions" :key="scope" :value="scope">{{ valueLabel(scope) }}</ElCheckbox>
        </ElCheckboxGroup>
      </ElFormItem>
    </FormDialog>
  </SettingRow>
</template>

<style scoped>
.tokens {
  display: grid;
  gap: 8px;
  width: 100%;
}
.el-checkbox {
  min-width: 50%;
  margin: 0;
}
</style>
