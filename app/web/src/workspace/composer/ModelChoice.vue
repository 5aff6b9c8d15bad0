<script setup lang="ts">
import { computed } from 'vue'
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import { t } from '../wording'

export type Choice = Pick<Schema<'ThreadDetails'>, 'model_id' | 'tier'>

const choice = defineModel<Choice>({ required: true })
const models = useLoaded(() => api.all('/models'))
const tiers = computed(() =>
  (['fast', 'premium'] as const).filter((tier) => models.value?.some((one) => one.tier === tier)),
)
const selected = computed({
  get: () => choice.value.model_id ?? choice.value.tier ?? '',
  set(value) {
    const tier = tiers.value.find((one) => one === value) ?? null
    choice.value = { tier, model_id: (!tier && value) || null }
  },
})
</script>

<template>
  <select v-if="models.value && models.value.length > 1" v-model="selected" class="quiet" :aria-label="t('model')">
    <option value="">{{ t('automatic') }}</option>
    <option v-for="tier in tiers" :key="tier" :value="tier">{{ t(`tier.${tier}`) }}</option>
    <optgroup :label="t('model')">
      <option v-for="{ id, name } in models.value" :key="id" :value="id">{{ name }}</option>
    </optgroup>
  </select>
</template>
