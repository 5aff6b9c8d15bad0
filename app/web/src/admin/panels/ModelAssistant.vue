<script setup lang="ts">
import { ElButton, ElFormItem, ElInput, ElOption, ElSelect } from 'element-plus'
import { computed, ref, shallowRef } from 'vue'
import { api, request } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import type { Page, Schema } from '../../api/types'
import { may } from '../../auth/session'
import type { Field, Values } from '../form/fields'
import SchemaFields from '../form/SchemaFields.vue'
import { t } from '../wording'
import ModelChecks from './ModelChecks.vue'

/** A model's fields, with presets before them, its server's models to choose from, and a test of what is typed. */
defineProps<{ kind: string; fields: Field[]; untested?: boolean }>()
const draft = defineModel<Values>({ required: true })
const presets = useLoaded(async () => (draft.value.id || !may('model:write') ? [] : api.all('/admin/models/presets')))
const offered = shallowRef<Schema<'OfferedModel'>[]>()
const checks = ref<Schema<'Check'>[]>()
const provider = computed(() => draft.value.provider as string | undefined)

function applyPreset(name: string) {
  const preset = presets.value?.find((one) => one.provider === name)
  if (!preset) return
  const { protocol, base_url, quirks, reasoning } = preset
  draft.value = { ...draft.value, provider: name, protocol, base_url, quirks, reasoning }
  offered.value = undefined
}

/** The profile is named after the model, until it is given a name of its own. */
function choose(model: string) {
  const { name, model: before, context_window } = draft.value
  draft.value = {
    ...draft.value,
    model: model || undefined,
    name: !name || name === before ? model || undefined : name,
    context_window: offered.value?.find((one) => one.model === model)?.context_window ?? context_window,
  }
}

const listing = useAction(async () => {
  offered.value = (await request<Page<Schema<'OfferedModel'>>>('post', '/admin/models/offered', draft.value)).items
  if (!draft.value.model && offered.value[0]) choose(offered.value[0].model)
})

const testing = useAction(async () => {
  checks.value = undefined
  checks.value = (await request<Schema<'Verdict'>>('post', '/admin/models/test', draft.value)).checks
})
</script>

<template>
  <div>
    <ElFormItem v-if="presets.value?.length" :label="t('preset')">
      <ElSelect :model-value="provider" :placeholder="t('presetHint')" @change="applyPreset">
        <ElOption v-for="preset in presets.value" :key="preset.provider" :value="preset.provider" />
      </ElSelect>
    </ElFormItem>
    <SchemaFields v-model="draft" :kind :fields>
      <template #model>
        <div class="row grow">
          <ElSelect v-if="offered?.length" :model-value="draft.model as string" filterable allow-create @change="choose">
            <ElOption v-for="{ model } in offered" :key="model" :value="model" />
          </ElSelect>
          <ElInput v-else :model-value="draft.model as string" required @input="choose" />
          <ElButton :loading="listing.busy.value" :disabled="!draft.base_url" @click="listing.run">{{ t('listModels') }}</ElButton>
        </div>
      </template>
    </SchemaFields>
    <div v-if="!untested" class="test">
      <ElButton :loading="testing.busy.value" :disabled="!draft.model" @click="testing.run">{{ t('testModel') }}</ElButton>
      <ModelChecks v-if="checks" :checks />
    </div>
  </div>
</template>

<style scoped>
.test {
  margin-bottom: 16px;
}
</style>
